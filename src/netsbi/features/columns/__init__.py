"""Features and check statistics of direction, node attributes, dates and waves."""
