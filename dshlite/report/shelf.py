"""Hold the texts of a run until its reports are written, in little memory."""

from __future__ import annotations

import zlib

_KEPT_AS_THEY_ARE = 12_000_000  # bytes; an ordinary run never pays for compressing
_BLOCK_SIZE = 64  # items
_FASTEST = 1


class Shelf:
    """A list of lines that only grows. Past the first few megabytes, they are compressed."""

    def __init__(self) -> None:
        self._blocks: list[list[bytes] | bytes] = []
        self._open_block: list[bytes] = []
        self._count = 0
        self._size = 0
        self._last_unpacked: tuple[int, list[bytes]] = (-1, [])

    def put(self, line: bytes) -> int:
        """Keep `line`, and return its place."""
        self._open_block.append(line)
        self._count += 1
        if len(self._open_block) == _BLOCK_SIZE:
            self._close_block()
        return self._count - 1

    def get(self, place: int) -> bytes:
        number, place_in_block = divmod(place, _BLOCK_SIZE)
        block = self._blocks[number] if number < len(self._blocks) else self._open_block
        if isinstance(block, bytes):
            if self._last_unpacked[0] != number:
                self._last_unpacked = number, zlib.decompress(block).split(b"\n")
            block = self._last_unpacked[1]
        return block[place_in_block]

    def _close_block(self) -> None:
        block, self._open_block = self._open_block, []
        self._size += sum(map(len, block))
        if self._size <= _KEPT_AS_THEY_ARE:
            self._blocks.append(block)
        else:
            self._blocks.append(zlib.compress(b"\n".join(block), _FASTEST))
