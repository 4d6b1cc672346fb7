"""The exporting panel and operators."""

classes = ()
