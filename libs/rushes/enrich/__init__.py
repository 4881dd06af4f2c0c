"""What is known beyond the library: SKOS vocabularies, Wikidata, Wikimedia Commons and Europeana."""
