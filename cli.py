"""Run `ilpbridge` from a checkout."""

from ilpbridge.commands.app import main

if __name__ == "__main__":
    main()
