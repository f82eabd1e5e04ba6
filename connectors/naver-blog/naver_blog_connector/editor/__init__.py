"""What is known of SmartEditor, the page in which Naver Blog posts are written."""
