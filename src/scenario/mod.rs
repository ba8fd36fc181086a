//! The scripted-test runner.
