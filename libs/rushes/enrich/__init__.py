"""Looks up what is known beyond the library, in SKOS vocabularies, Wikidata, Wikimedia Commons and Europeana."""
