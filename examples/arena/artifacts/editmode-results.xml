<?xml version="1.0" encoding="utf-8"?>
<test-run result="Passed" total="2" passed="2" failed="0" inconclusive="0" skipped="0" engine-version="3.5.0.0">
  <test-suite type="TestSuite" name="Arena" fullname="Arena" result="Passed">
    <test-suite type="Assembly" name="Arena.Combat.Tests.dll" fullname="/github/workspace/Library/ScriptAssemblies/Arena.Combat.Tests.dll" result="Passed">
      <properties><property name="platform" value="EditMode" /></properties>
      <test-suite type="TestFixture" name="ArmourTests" fullname="Arena.Combat.Tests.ArmourTests" result="Passed">
        <test-case name="EveryHitHurts" fullname="Arena.Combat.Tests.ArmourTests.EveryHitHurts" classname="Arena.Combat.Tests.ArmourTests" result="Passed" duration="0.004" />
      </test-suite>
      <test-suite type="TestFixture" name="SwordTests" fullname="Arena.Combat.Tests.SwordTests" result="Passed">
        <test-case name="ArmourSoftensAStrike" fullname="Arena.Combat.Tests.SwordTests.ArmourSoftensAStrike" classname="Arena.Combat.Tests.SwordTests" result="Passed" duration="0.021" />
      </test-suite>
    </test-suite>
  </test-suite>
</test-run>
