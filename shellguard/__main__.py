"""The `shellguard` command."""

import gc


def main() -> None:
    # What is imported is never garbage. Not searching it for any saves a tenth of a short run.
    gc.disable()
    from shellguard import cli

    gc.freeze()
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
