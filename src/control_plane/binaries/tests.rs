//! Installs, against a local server and a scripted conda.
