"""`python -m emulators` is `agentemu`."""

from emulators.cli import main

if __name__ == "__main__":
    main(prog_name="agentemu")
