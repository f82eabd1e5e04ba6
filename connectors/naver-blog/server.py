import os

from naver_blog_connector.config import Config
from naver_blog_connector.serving import BlogServer

if __name__ == "__main__":
    BlogServer(Config.of(os.environ)).run()
