"""Makes an encoder's vectors for words.txt: python -m morelike.encoders.vocabulary siglip2"""

import argparse

from morelike.encoders import ENCODERS
from morelike.encoders.vocabulary import listed_words, write_vocabulary
from morelike.settings import Settings

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoder", choices=[n for n, each in ENCODERS.items() if each.reads_words])
    encoder = ENCODERS[parser.parse_args().encoder](Settings())
    print("Wrote", write_vocabulary(encoder, listed_words()))
