"""For the real claude: its driver on the model stub, its transcript reader and its scenarios."""
