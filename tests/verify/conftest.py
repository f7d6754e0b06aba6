from support.scratch import scratch

__all__ = ["scratch"]
