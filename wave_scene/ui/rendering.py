"""The rendering panel and operators."""

classes = ()
