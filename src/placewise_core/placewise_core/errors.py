"""The errors that Placewise reports to its users."""


class PlacewiseError(Exception):
    """Something that the user can put right. The message is one line that names the cause."""


class FileError(PlacewiseError):
    """A file or folder cannot be used."""

    def __init__(self, path: object, cause: str) -> None:
        super().__init__(path, cause)

    def __str__(self) -> str:
        return "{}: {}".format(*self.args)


class ImageError(PlacewiseError):
    """One image cannot be decoded."""
