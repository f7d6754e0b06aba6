"""`python -m humec._syntax.tables` saves the parser's tables."""

from humec._syntax.parser import grammar

if __name__ == "__main__":
    grammar.save_tables()
