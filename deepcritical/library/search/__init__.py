"""Retrieval: BM25 finds candidates, and the embedding and ranking models put them in order."""
