"""Only write the jobs' tables, for `harness compare` or any other tool."""

from loaders import amazon_google, banking77, oa_mine, uk_laws

if __name__ == "__main__":
    for loader in (oa_mine, amazon_google, banking77, uk_laws):
        print(loader.write_tables())
