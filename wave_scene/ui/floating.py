"""The floating panel and operators."""

classes = ()
