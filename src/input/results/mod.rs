//! Test results: NUnit 3 and JUnit XML.
