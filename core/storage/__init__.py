"""Stored files, on this disk or in S3. `paths` turns one into something that readers can open,
which is a `remote` path if the storage is `s3`."""
