//! Snapshots of what the Python front end extracts.
