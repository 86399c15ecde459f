<?xml version="1.0" encoding="utf-8"?>
<test-run result="Passed" total="1" passed="1" failed="0" inconclusive="0" skipped="0" engine-version="3.5.0.0">
  <test-suite type="TestSuite" name="Arena" fullname="Arena" result="Passed">
    <test-suite type="Assembly" name="Arena.PlayTests.dll" fullname="/github/workspace/Library/ScriptAssemblies/Arena.PlayTests.dll" result="Passed">
      <properties><property name="platform" value="PlayMode" /></properties>
      <test-suite type="TestFixture" name="ArenaTests" fullname="Arena.PlayTests.ArenaTests" result="Passed">
        <test-case name="TheKnightSurvivesTheFirstSecond" fullname="Arena.PlayTests.ArenaTests.TheKnightSurvivesTheFirstSecond" classname="Arena.PlayTests.ArenaTests" result="Passed" duration="1.874" />
      </test-suite>
    </test-suite>
  </test-suite>
</test-run>
