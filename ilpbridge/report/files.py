"""Writing output files."""

from ilpbridge.files import check_writable, write_atomically

__all__ = ["check_writable", "write_atomically"]
