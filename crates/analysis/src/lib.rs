//! Questions over a code graph, answered as plain data.
