//! Tests of the model, in virtual time.
