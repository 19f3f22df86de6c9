"""The strips above and below the pages: banners, the filter and the status bar."""
