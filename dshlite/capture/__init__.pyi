from .block import capture as capture
