"""The baking panel and operators."""

classes = ()
