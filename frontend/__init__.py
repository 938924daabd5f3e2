"""The pages: their views here, and their TypeScript in `src`."""
