//! Runs fauxlet and real kubelets under real control planes.
