"""grok's tools. A module is loaded when one of its tools is first called."""
