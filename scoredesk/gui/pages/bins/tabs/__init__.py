"""The tabs under the editor's chart."""
