"""A notebook as HTML, Markdown or PDF. Every format reads it as the same few kinds of block."""
