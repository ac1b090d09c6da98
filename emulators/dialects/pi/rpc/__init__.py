"""`pi --mode rpc`: commands on stdin, responses and events on stdout."""
