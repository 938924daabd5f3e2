"""How much imagery may hold. Each limit is above what a large city's yearly flight brings."""

MAX_SHEETS = 50_000
MAX_SHEET_PIXELS = 250_000_000_000
MAX_SIDE_PIXELS = 1_000_000
MAX_BANDS = 16
# A file is decoded a block at a time, so this bounds the memory that one sheet can claim.
MAX_BLOCK_BYTES = 512_000_000
# A photograph has under a hundred pixels in a byte. A sheet at the edge of a flight may be blank.
MAX_PIXELS_IN_A_BYTE = 10_000
MAX_BLANK_PIXELS = 1_000_000_000
MAX_UNPACKED_BYTES = 64_000_000_000
MAX_SIDECAR_BYTES = 4_000_000
# At this size a house is about five pixels across.
MAX_METRES_PER_PIXEL = 2.1
