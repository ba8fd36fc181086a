//! All traffic to the API server.
