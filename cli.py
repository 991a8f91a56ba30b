"""Run `ilpbridge` from a checkout."""

from ilpbridge.commands.main import main

if __name__ == "__main__":
    main()
