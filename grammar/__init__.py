"""The Lark grammar. `linopt.syntax.tables` joins these files and builds the LALR tables."""
