"""The HARPO paper's Listing 0 when filled with nothing, and its Listing 2 with ` claim c`."""

LISTING = """(class Math
     obj c:int32 :=0;
     (thread (*t0*)%s
            c:=2+2;assert c=4;
     thread)
class)
"""
