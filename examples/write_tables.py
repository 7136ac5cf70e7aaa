"""Only write the three jobs' tables, for `harness compare` or any other tool."""

from loaders import amazon_google, banking77, oa_mine

if __name__ == "__main__":
    for loader in (oa_mine, amazon_google, banking77):
        print(loader.write_tables())
