"""`netsbi contrast`: differences between stored results."""
