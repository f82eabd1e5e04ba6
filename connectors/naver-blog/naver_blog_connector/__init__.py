"""Naver Blog drafts as an MCP server."""
