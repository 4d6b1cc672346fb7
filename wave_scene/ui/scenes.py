"""The scenes panel and operators."""

classes = ()
