"""Buying through the batch interfaces of OpenAI and Anthropic, at half the price."""
