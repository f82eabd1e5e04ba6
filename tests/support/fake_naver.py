"""A stand-in for Naver's sign-in, blog editor and photo store, over HTTPS on loopback.

The editor has the traps that are known of the real one. `close` fails if publish was pressed."""

import json
import secrets
import ssl
import sys
import threading
from dataclasses import dataclass, field
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from .certificates import self_signed

HOSTS = ("blog.naver.com", "nid.naver.com", "blogfiles.pstatic.net")
LOGIN_URL = "https://nid.naver.com/nidlogin.login"
BLOG_ID, PASSWORD = "mina_cooks", "kimchi-stew-7"
CATEGORIES = ["일상", "맛집", "여행"]
STICKERS = ["ogq_cat-1", "ogq_cat-12"]
PLACES = [
    ("바다국수 2호점", "부산광역시 중구 해안로 9"),
    ("바다국수", "부산광역시 중구 해안로 1"),
    ("바다국수", "충청북도 청주시 호수로 5"),
    ("쌍둥이", "서울특별시 중구 거울로 2"),
    ("쌍둥이", "서울특별시 중구 거울로 2"),
]


def paragraph(text, **style):
    return {"@ctype": "paragraph", "nodes": [{"@ctype": "textNode", "value": text, **style}]}


@dataclass
class Draft:
    components: list
    category: str
    tags: list
    modified: int

    @property
    def title(self):
        return _text(self.components[0]["title"][0])

    @property
    def body(self):
        """The paragraphs that hold text, and each other component as it is."""
        parts = (
            map(_text, one["value"]) if one["@ctype"] == "text" else [one]
            for one in self.components[1:]
        )
        return [line for part in parts for line in part if line]


@dataclass
class Faults:
    challenge: str = ""  # "captcha" or "device": the editor leads there
    dropped_line: str = ""  # vanishes from the document once the next line begins
    reversed_list: bool = False  # on the screen, against the order of the list's JSON
    refused_upload: bool = False
    ignored_saves: set = field(default_factory=set)  # by the number of the press, from 1
    list_fails_after_save: bool = False
    session_ends_at_save: bool = False  # the draft is stored all the same


class FakeNaver:
    def __init__(self, folder):
        self.sessions, self.publish_presses = set(), 0
        self.may_upload = threading.Event()
        self._numbers = count(224_000_000_001)
        self.reset()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self_signed(folder / "naver.pem", *HOSTS))
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.naver = self
        self._server.socket = context.wrap_socket(
            self._server.socket, server_side=True, do_handshake_on_connect=False
        )
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def reset(self):
        self.drafts, self.photos, self.faults = {}, {}, Faults()
        self.autosave, self.save_presses, self.requests = False, 0, []
        self.may_upload.set()

    def close(self):
        self.may_upload.set()
        self._server.shutdown()
        self._server.server_close()
        assert not self.publish_presses, "publish was pressed"

    def add_draft(self, title, *body, category=CATEGORIES[0], tags=()):
        """Each of `body` is a text, a paragraph or another component."""
        parts = (paragraph(one) if isinstance(one, str) else one for one in body)
        components = [
            {"@ctype": "text", "value": [one]} if one["@ctype"] == "paragraph" else one
            for one in parts
        ]
        heading = {"@ctype": "documentTitle", "title": [paragraph(title)]}
        return self._store("", [heading, *components], category, list(tags))

    def respond(self, host, target, cookies, body):
        path, query = urlsplit(target).path, dict(parse_qsl(urlsplit(target).query))
        self.requests.append(f"{host}{path}")
        if host == "nid.naver.com":
            return self._sign_in(path, dict(parse_qsl(body.decode())))
        if host == "blogfiles.pstatic.net" and path in self.photos:
            return 200, [("Content-Type", "image/png")], self.photos[path]
        if host != "blog.naver.com":
            return 404, [], b""
        if (cookies.get("NID_AUT"), cookies.get("NID_SES")) not in self.sessions:
            return _redirect(LOGIN_URL)
        return self._blog(path, query, body)

    def _sign_in(self, path, form):
        if form != {"id": BLOG_ID, "pw": PASSWORD}:
            captcha = '<p id="captcha_info">자동입력 방지 문자</p>' * (path == "/challenge/captcha")
            return _html(LOGIN_PAGE + captcha)
        session = (secrets.token_hex(8), secrets.token_hex(8))
        self.sessions.add(session)
        cookies = [
            ("Set-Cookie", f"{name}={value}; Domain=.naver.com; Path=/; Secure; HttpOnly")
            for name, value in zip(("NID_AUT", "NID_SES"), session, strict=True)
        ]
        return _redirect(f"https://blog.naver.com/{BLOG_ID}", *cookies)

    def _blog(self, path, query, body):
        match path:
            case "/PostWriteForm.naver":
                return self._editor(query)
            case "/TempPostList.naver":
                return self._list()
            case "/draft":
                return _json(vars(self.drafts[query["id"]]))
            case "/save":
                self.save_presses += 1
                if self.save_presses in self.faults.ignored_saves:
                    return _json("")
                if self.faults.session_ends_at_save:
                    self.sessions.clear()
                self.autosave = False
                return _json(self._store(**json.loads(body)))
            case "/upload":
                self.may_upload.wait(60)
                if self.faults.refused_upload:
                    return _json("")
                self.photos[name := f"/{next(self._numbers)}/{query['name']}"] = body
                return _json(f"https://blogfiles.pstatic.net{name}")
            case "/autosave":
                self.autosave = json.loads(body)
                return _json("")
            case "/publish":
                self.publish_presses += 1
                return _json("")
        return _html("<h1>내 블로그</h1>")

    def _editor(self, query):
        if self.faults.challenge:
            return _redirect(f"https://nid.naver.com/challenge/{self.faults.challenge}")
        if query.get("blogId") != BLOG_ID:
            return _redirect(f"https://blog.naver.com/PostWriteForm.naver?blogId={BLOG_ID}")
        given = {
            "categories": CATEGORIES,
            "stickers": STICKERS,
            "places": PLACES,
            "autosave": self.autosave,
            "faults": vars(self.faults),
        }
        page = EDITOR_PAGE.replace("HASH", secrets.token_hex(3))
        return _html(page.replace("GIVEN", json.dumps(given, default=list)))

    def _list(self):
        if self.faults.list_fails_after_save and self.save_presses:
            return 500, [], b"<h1>Service error</h1>"
        newest_first = sorted(self.drafts.items(), key=lambda one: -one[1].modified)
        listed = [
            {"logNo": int(number), "title": draft.title, "modiDate": draft.modified}
            for number, draft in newest_first
        ]
        result = {"totalCount": len(listed), "tempPostList": listed}
        return 200, [], b"\n\n" + json.dumps({"isSuccess": True, "result": result}).encode()

    def _store(self, draft_id, components, category, tags):
        number = next(self._numbers)
        draft_id = draft_id or str(number)
        self.drafts[draft_id] = Draft(components, category, tags, 1_574_000_000_000 + number)
        return draft_id


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # a browser drops connections as it likes
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        cookies = {k: v.value for k, v in SimpleCookie(self.headers.get("Cookie", "")).items()}
        host = self.headers["Host"].partition(":")[0]
        status, headers, content = self.server.naver.respond(host, self.path, cookies, body)
        self.send_response(status)
        for name, value in (*headers, ("Content-Length", len(content))):
            self.send_header(name, value)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass


def _text(paragraph):
    return "".join(node["value"] for node in paragraph["nodes"])


def _html(page):
    head = '<!doctype html><meta name="viewport" content="width=device-width">'
    return 200, [("Content-Type", "text/html; charset=utf-8")], (head + page).encode()


def _json(value):
    return 200, [("Content-Type", "application/json")], json.dumps(value).encode()


def _redirect(url, *headers):
    return 303, [("Location", url), *headers], b""


LOGIN_PAGE = """<title>NAVER 로그인</title>
<style>body { margin: 0 } input, button { display: block; width: 100%; height: 100px;
  box-sizing: border-box }</style>
<form method="post" action="/nidlogin.login">
  <input id="id" name="id" autofocus aria-label="아이디">
  <input id="pw" name="pw" type="password" aria-label="비밀번호">
  <button>로그인</button>
</form>"""

EDITOR_PAGE = r"""<title>미나 : 네이버 블로그</title>
<style>
  header { position: sticky; top: 0; background: white }
  main { width: 700px } .se-text-paragraph { min-height: 24px; white-space: pre-wrap }
  .se-module-image { height: 400px } label { display: block }
  #buffer { position: fixed; top: 0; left: -500px }
  .layer_publish__HASH, aside { position: fixed; top: 50px; right: 0; width: 300px }
  .se-popup-dim { position: fixed; inset: 0; background: #8888 }
  .se-popup-container { position: fixed; top: 150px; left: 400px; background: white }
</style>
<header>
  <button class="save_btn__HASH" data-do="save">저장</button>
  <button class="count__HASH" data-do="list" aria-label="임시저장된 글 보기, 0개">0</button>
  <button class="publish_btn__HASH" data-do="layer" data-click-area="tpb.publish">발행</button>
  <button class="se-image-toolbar-button" data-do="photo">사진</button>
  <button class="se-sticker-toolbar-button" data-do="stickers">스티커</button>
  <button class="se-map-toolbar-button" data-do="map">장소</button>
  <button class="se-object-arrangement-fit-toolbar-button" data-do="fit" hidden>문서 너비</button>
</header>
<main></main><aside></aside><div id="layer"></div><div id="popup"></div>
<textarea id="buffer"></textarea>
<script>
const given = GIVEN, faults = given.faults, $ = selector => document.querySelector(selector);
const safe = text => text.replace(/[&<"]/g, letter => `&#${letter.charCodeAt(0)};`);
const post = async (path, body) => (await fetch(path, {method: 'POST', body})).json();
const paragraph = value => ({'@ctype': 'paragraph', nodes: [{'@ctype': 'textNode', value}]});
const text = value => ({'@ctype': 'text', value});
const textOf = one => one.nodes.map(node => node.value).join('');
const setText = (one, value) => { one.nodes = paragraph(value).nodes };
const holder = () => components.find(one => one.value?.includes(cursor));
let components = [{'@ctype': 'documentTitle', title: [paragraph('')]}, text([paragraph('')])];
let documentId = '', category = given.categories[0], tags = [], shown = [];
let cursor, photo, place, typedAt = 0, domestic = false, autosaved = false;

function draw() {
  shown = [];
  const line = one => `<p class="se-text-paragraph" data-do="cursor" data-n="${shown.push(one)}">${
    safe(textOf(one)).replaceAll(' ', '&nbsp;') || '<span class="se-placeholder">내용</span>'}</p>`;
  const inside = (one, n) => ({
    documentTitle: () => one.title.map(line).join(''),
    text: () => one.value.map(line).join(''),
    image: () => `<div class="${one.fit ? 'se-component-content-fit' : ''}"><div data-do="select"
      data-n="${n}" class="se-module-image"><img loading="lazy" src="${one.src}"></div></div>`,
    sticker: () => `<img alt="${one.code}">`,
    placesMap: () => `<p>${one.name}</p><p>${one.address}</p>`,
  })[one['@ctype']]?.() ?? '<hr>';
  $('main').innerHTML = components.map((one, n) =>
    `<div class="se-component se-${one['@ctype']}">${inside(one, n)}</div>`).join('');
}
function changed() {
  draw();
  // Synchronous, so that it cannot land after the save or the end of the test.
  if (!autosaved) tell('/autosave', autosaved = true);
}
function tell(path, value) {
  const request = new XMLHttpRequest();
  request.open('POST', path, false);
  request.send(JSON.stringify(value));
}
function insert(component) {
  const around = holder(), after = around.value.splice(around.value.indexOf(cursor) + 1);
  if (!textOf(cursor) && around.value.length > 1) around.value.pop();
  const rest = text(after.length ? after : [paragraph('')]);
  components.splice(components.indexOf(around) + 1, 0, component, rest);
  cursor = null;
  changed();
}
function popup(html) {
  $('#popup').innerHTML =
    html && `<div class="se-popup-dim"></div><div class="se-popup-container">${html}</div>`;
}
function drawSettings() {
  $('[data-do=categories]').textContent = category;
  $('#options').innerHTML = '';
  $('#chips').innerHTML = tags.map((tag, n) => `<span id="tag-item-${n}" aria-label="${safe(tag)}">
    #${safe(tag)}<button data-do="untag" data-n="${n}">x</button></span>`).join('');
}

const clicks = {
  cursor(n) { cursor = shown[n - 1]; $('#buffer').focus({preventScroll: true}) },
  async save() {
    const draft = {draft_id: documentId, components, category, tags};
    documentId = await post('/save', JSON.stringify(draft));
    if (faults.session_ends_at_save) location.reload();
  },
  async list() {
    const listed = (await (await fetch('/TempPostList.naver')).json()).result.tempPostList;
    if (faults.reversed_list) listed.reverse();
    const cut = title => title.length > 12 ? title.slice(0, 12) + '…' : title;
    popup(listed.map(one => `<button data-click-area="tpb*s.tlist" data-do="load"
      data-n="${one.logNo}"><strong>${safe(cut(one.title))}</strong></button>`).join(''));
  },
  async load(id) {
    ({components, category, tags} = await (await fetch(`/draft?id=${id}`)).json());
    documentId = id;
    popup('');
    draw();
  },
  layer() {
    if ($('#layer').innerHTML) return $('#layer').innerHTML = '';
    $('#layer').innerHTML = `<div class="layer_publish__HASH">
      <button data-click-area="tpb*i.category" data-do="categories"></button>
      <div id="options"></div><div id="chips"></div><input id="tag-input">
      <button class="confirm_btn__HASH" data-click-area="tpb*i.publish">발행</button></div>`;
    drawSettings();
  },
  categories() {
    $('#options').innerHTML = given.categories.map((name, n) => `<label for="c${n}" data-n="${n}"
      data-do="category"><span data-testid="categoryItemText_${n}">${name}</span></label>`
    ).join('');
  },
  category(n) { category = given.categories[n]; drawSettings() },
  untag(n) { tags.splice(n, 1); drawSettings() },
  photo() {
    const input = Object.assign(document.createElement('input'), {type: 'file', hidden: true});
    input.onchange = async () => {
      const [file] = input.files, image = {'@ctype': 'image', src: 'data:,'};
      insert(image);
      image.src = await post(`/upload?name=${file.name}`, file) || image.src;
      input.remove();
      draw();
    };
    document.body.append(input);
    input.click();
  },
  select(n) { photo = components[n]; $('[data-do=fit]').hidden = false },
  fit() { photo.fit = $('[data-do=fit]').hidden = true; changed() },
  stickers() {
    const buttons = given.stickers.map(code => `<button class="se-sidebar-element-sticker"
      data-do="sticker" data-n="${code}">${code}</button>`).join('');
    $('aside').innerHTML =
      $('aside').innerHTML ? '' : `<div class="se-sidebar-container-sticker">${buttons}</div>`;
  },
  sticker(code) { insert({'@ctype': 'sticker', code}) },
  map() {
    popup(`<button class="se-popup-label-select-button" data-do="regions">
      ${domestic ? '국내' : '해외'}</button>
      <label for="popup-select-option-domestic" data-do="domestic" hidden></label>
      <input id="search" placeholder="장소명을 입력하세요."><ul></ul>
      <button class="se-popup-button-confirm" data-do="confirm" disabled>확인</button>`);
  },
  regions() { $('[data-do=domestic]').textContent = '국내' },
  domestic() { domestic = true; clicks.map() },
  result(n) { $(`[data-do=add][data-n="${n}"]`).hidden = false },
  add(n) { place = given.places[n]; $('[data-do=confirm]').disabled = false },
  confirm() { popup(''); insert({'@ctype': 'placesMap', name: place[0], address: place[1]}) },
  discard() { tell('/autosave', false); popup('') },
};
const enters = {
  buffer() {
    if (performance.now() - typedAt < 100) return setText(cursor, '');  // not yet taken in
    const around = holder();
    if (textOf(cursor) === faults.dropped_line) setText(cursor, '');
    around.value.splice(around.value.indexOf(cursor) + 1, 0, cursor = paragraph(''));
    changed();
  },
  'tag-input'(field) { tags.push(field.value); field.value = ''; drawSettings() },
  search({value}) {
    $('ul').innerHTML = given.places.map(([name, address], n) => domestic && name.includes(value) ?
      `<li><a class="se-place-map-search-result-link" data-do="result" data-n="${n}">
      <div>${name}</div><div>${address} ${name}</div></a>
      <button class="se-place-add-button" data-do="add" data-n="${n}" hidden>추가</button>
      </li>` : '').join('');
  },
};

addEventListener('click', event => {
  if (event.target.closest('[data-click-area="tpb*i.publish"]')) tell('/publish', true);
  const data = event.target.closest('[data-do]')?.dataset;
  if (event.isTrusted && data) clicks[data.do]?.(data.n);
});
addEventListener('keydown', event => {
  if (!event.isTrusted) return;
  if (event.key === 'Enter' && enters[event.target.id]) {
    event.preventDefault();
    enters[event.target.id](event.target);
  } else if (event.key === 'Backspace' && event.target.id === 'buffer') {
    setText(cursor, textOf(cursor).slice(0, -1));
    changed();
  }
});
$('#buffer').addEventListener('beforeinput', event => {
  event.preventDefault();
  if (!event.isTrusted || !event.data) return;
  // Letters that come in one piece with an emoji are lost.
  const taken = event.data.match(/\p{Extended_Pictographic}.*/u)?.[0] ?? event.data;
  setText(cursor, textOf(cursor) + taken);
  changed();
  typedAt = performance.now();
});
window.SmartEditor = {_editors: {blogpc001: {
  getDocumentData: () => structuredClone({documentId, document: {components}}),
  setDocumentData(data) {
    ({documentId, document: {components}} = data);
    changed();
  },
}}};

if (given.autosave) popup(`작성 중인 글이 있습니다. 이어서 작성하시겠습니까?
  <button data-do="discard">취소</button><button>확인</button>`);
alert('새 기능을 만나 보세요');
draw();
</script>"""
