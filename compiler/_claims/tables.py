"""`python -m humec._claims.tables` saves the tables of the parser of claims."""

from humec._claims.grammar import grammar

if __name__ == "__main__":
    grammar.save_tables()
