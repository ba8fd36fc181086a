//! The set of nodes: pools, scaling, running faults and the journal.
