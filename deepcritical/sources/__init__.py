"""Outside services: one polite client, and one module for each service."""

from deepcritical.sources.citations import chase_citations
from deepcritical.sources.client import Client
from deepcritical.sources.dossier import gene_dossier
from deepcritical.sources.fulltext import fetch_full_text
from deepcritical.sources.fusion import fuse, with_papers
from deepcritical.sources.gaf import read_gaf
from deepcritical.sources.probing import Probe, probe
from deepcritical.sources.records import is_notice
from deepcritical.sources.retractions import check_retractions
from deepcritical.sources.searching import search

__all__ = [
    "Client",
    "Probe",
    "chase_citations",
    "check_retractions",
    "fetch_full_text",
    "fuse",
    "gene_dossier",
    "is_notice",
    "probe",
    "read_gaf",
    "search",
    "with_papers",
]
