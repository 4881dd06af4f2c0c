"""Takes videos into the library, from calls, uploads, messages, buckets and watch folders."""
