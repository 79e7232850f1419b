"""The method of Tonti and others (2015): a watershed whose markers adapt to the texture of the field."""
