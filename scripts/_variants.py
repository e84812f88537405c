"""Variants of a video, of which some lose nothing and some do. They are made with ffmpeg."""

import subprocess
from pathlib import Path
from typing import NamedTuple

SECONDS = 5
STANDARD = "fps=24,scale=640:360,setsar=1,format=yuv420p"
X264 = "-c:v libx264 -preset veryfast -threads 1"


class Variant(NamedTuple):
    own: str  # what it has that the original lacks: "picture", "sound" or nothing
    picture: str | None = None  # a filter; None copies the packets
    crf: int = 24
    sound: str = "-an"  # options; [1:a] is the sound of another video
    poorer: bool = False  # the original is plainly the one to keep
    suffix: str = "mp4"


def _text(words: str, x: int, y: int, size: int, when: str = "1") -> str:
    style = "fontcolor=white:borderw=1:bordercolor=black"
    return f"drawtext=text='{words}':x={x}:y={y}:fontsize={size}:{style}:enable='{when}'"


def _blurred(box: str) -> str:
    x, y = box.split(":")[2:]
    return f"split[a][b];[b]crop={box},boxblur=8[c];[a][c]overlay={x}:{y}"


def _mixed(volume: float) -> str:
    voice = f"[1:a]atrim=0:2,loudnorm,volume={volume},adelay=1500:all=1[v]"
    return f"-filter_complex [0:a]loudnorm[m];{voice};[m][v]amix=duration=first:normalize=0[s]"


BOX = "drawbox=540:16:80:36:white@0.8:fill"
FASTER = "settb=1/25,setpts=N,fps=25"
PICTURES = {
    "crf 28": Variant("", "null", 28, poorer=True),
    "crf 36": Variant("", "null", 36, poorer=True),
    "half size": Variant("", "scale=320:180", 28, poorer=True),
    "two thirds": Variant("", "scale=426:240", 20, poorer=True),
    "enlarged": Variant("", "scale=960:540", 23, poorer=True),
    "shrunk and enlarged": Variant("", "scale=320:180,scale=640:360", poorer=True),
    "noisy": Variant("", "noise=alls=12:allf=t", poorer=True),
    "contrast": Variant("", "eq=brightness=0.1:contrast=1.25"),
    "gamma": Variant("", "eq=gamma=1.6:saturation=1.4"),
    "mirrored and turned": Variant("", "hflip,transpose=clock"),
    "in bars": Variant("", "scale=480:270,pad=480:360:0:44", poorer=True),
    "cropped": Variant("", "crop=540:300:70:20,scale=480:268", poorer=True),
    "15 frames a second": Variant("", "fps=15", poorer=True),
    "30 frames a second": Variant("", "fps=30"),
    "blended to 25": Variant("", "framerate=25"),
    "trimmed": Variant("", "trim=start=1.3,setpts=PTS-STARTPTS", poorer=True),
    "logo": Variant("", BOX, poorer=True),
    "lettered logo": Variant("", _text("CH 9", 20, 16, 28), poorer=True),
    "caption": Variant("picture", _text("Who goes there", 220, 320, 20, "between(t,1,3)")),
    "small caption": Variant("picture", _text("take 2", 300, 200, 12, "between(t,2,3)")),
    "caption and logo": Variant("picture", f"{BOX},{_text('Hello', 280, 320, 20, 'gte(t,3.5)')}"),
    "counter": Variant("picture", _text("%{n}", 20, 16, 20)),
    "blurred patch": Variant("picture", _blurred("160:120:240:120")),
    "three other frames": Variant("picture", "vflip=enable='between(n,50,52)'"),
    "a thing for two frames": Variant(
        "picture", "drawbox=300:150:24:24:yellow:fill:enable='between(n,61,62)'"
    ),
}
SOUNDS = {
    "aac 48k": Variant("", sound="-map 0:a -b:a 48k"),
    "mp3 32k mono": Variant("", sound="-map 0:a -c:a mp3 -b:a 32k -ac 1 -ar 22050", suffix="mkv"),
    "opus 24k": Variant("", sound="-map 0:a -c:a libopus -b:a 24k", suffix="mkv"),
    "normalised": Variant("", sound="-map 0:a -af loudnorm -ar 48000"),
    "quieter and filtered": Variant("", sound="-map 0:a -af volume=0.2,bass=8,lowpass=3000"),
    "surround": Variant("", sound="-map 0:a -c:a ac3 -ac 6", suffix="mkv"),
    "late": Variant("", sound=f"-map 0:a -af adelay=310:all=1 -t {SECONDS}"),
    "faster": Variant("", FASTER, sound="-map 0:a -af asetrate=50000,aresample=48000"),
    "faster at the same pitch": Variant("", FASTER, sound="-map 0:a -af atempo=1.041667"),
    "silence": Variant("", sound="-map 0:a -af volume=0"),
    "dub": Variant("sound", sound="-map 1:a"),
    "second track": Variant("sound", sound="-map 0:a -map 1:a"),
    "voice mixed in": Variant("sound", sound=f"{_mixed(1)} -map [s] -ar 48000"),
    "soft voice mixed in": Variant("sound", sound=f"{_mixed(0.4)} -map [s] -ar 48000"),
    "runs on": Variant("sound", sound="-filter_complex [0:a][1:a]concat=v=0:a=1[s] -map [s]"),
}


def ffmpeg(*arguments: object) -> None:
    command = ["ffmpeg", "-nostdin", "-y", "-v", "error", "-filter_threads", "1"]
    subprocess.run([*command, *map(str, arguments)], check=True)


def write_original(video: Path, start: float, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    options = f"-vf {STANDARD} {X264} -crf 18 -ac 2 -ar 48000 -map_metadata -1".split()
    ffmpeg("-ss", start, "-t", SECONDS, "-i", video, *options, target)


def write_variant(original: Path, other: Path, variant: Variant, target: Path) -> None:
    picture = ["-c:v", "copy"]
    if variant.picture:
        picture = ["-vf", variant.picture, *X264.split(), "-crf", str(variant.crf)]
    ffmpeg("-i", original, "-i", other, "-map", "0:v", *picture, *variant.sound.split(), target)


def write_slides(target: Path, number: int = 1042, word: str = "amount", crf: int = 22) -> None:
    """Three slides of small print, which are the same but for a number and a word."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draw = ["drawbox=h=50:c=navy:t=fill"]
    for slide in range(3):
        shown = f":enable='between(t,{2 * slide},{2 * slide + 2})'"
        lines = [f"Line {line} of page {slide} says this and that" for line in range(5)]
        lines[2] = f"Invoice {number}, {word} due" if slide == 1 else lines[2]
        for place, line in enumerate(lines):
            draw.append(f"drawtext=text='{line}':x=30:y={90 + 36 * place}:fontsize=14{shown}")
        draw.append(
            f"drawbox=x={420 + 40 * slide}:y={80 + 70 * slide}:w=90:h=90:c=red:t=fill{shown}"
        )
    source = "-f", "lavfi", "-i", "color=white:640x360:r=24:d=6"
    ffmpeg(*source, "-vf", ",".join(draw), *X264.split(), "-crf", crf, target)
