import csv
import html
import io
import re

from fastapi.testclient import TestClient

from tests.support import digit_of


def link(api, taught, name, **terms):
    return api.post(f"{taught}/links", {"name": name, **terms}, status=201)["url"]


def trials(api, taught, **params):
    return list(csv.DictReader(io.StringIO(api.download(f"{taught}/trials", **params).decode())))


def judges(api, taught, **params):
    return {each["name"]: each for each in api.items(f"{taught}/judges", **params)}


def small_scale(api, size):
    """A scale on an album of the first few pictures, and the digit of each by its preview."""
    images = api.images(1)[:: 300 // size][:size]
    body = {"collection_id": 1, "name": "few", "image_ids": [image["id"] for image in images]}
    digits = {api.download(f"/images/{i['id']}/preview"): digit_of(i) for i in images}
    return api.attribute(1, album_id=api.post("/albums", body)["id"]), digits


class Visitor:
    """Someone with a browser of their own, who has opened a link."""

    def __init__(self, api, url):
        self.client, self.url = TestClient(api.client.app, base_url="http://localhost"), url
        self.reload()

    def reload(self):
        self.page = self.client.get(self.url).text
        return self

    def start(self):
        self.page = self.client.post(f"{self.url}/join").text
        return self

    def find(self, pattern):
        return html.unescape(re.search(pattern, self.page)[1])

    @property
    def name(self):
        return self.find('id="tally" class="quiet">(.*) ·')

    @property
    def own_url(self):
        return self.find('data-url="(.*?)"')

    @property
    def number(self):
        return self.find(r'data-question="(\d+)"')

    @property
    def is_done(self):
        return "That is all" in self.page

    def sees(self, side):
        return self.client.get(f"{self.own_url}/questions/{self.number}/{side}").content

    def post(self, verb, **form):
        reply = self.client.post(f"{self.own_url}/{verb}", data=form)
        assert reply.status_code == 200, reply.text
        self.page = reply.text
        return self

    def answer(self, *choices, **form):
        for choice in choices:
            menu = self.find(r'data-menu="(\d+)"')
            self.post("answer", question=self.number, choice=choice, menu=menu, **form)
        return self
