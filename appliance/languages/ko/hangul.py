"""Hangul syllables and how they sound."""

import re
import unicodedata

_INITIALS = "k,k,n,t,t,r,m,p,p,s,s,,j,j,C,K,T,P,h"
_VOWELS = "a,e,ya,ye,v,e,yv,ye,o,wa,we,we,yo,u,wv,we,wi,yu,x,i,i"
_FINALS = ",k,k,k,n,nj,n,t,r,rk,rm,rp,r,r,rp,r,m,p,p,s,s,N,j,C,k,T,p,"
# One letter a sound. Tense consonants, and vowels that few speakers now tell apart, share a letter.
_LETTERS = {
    first + place: letter
    for first, letters in ((0x1100, _INITIALS), (0x1161, _VOWELS), (0x11A7, _FINALS))
    for place, letter in enumerate(letters.split(","))
}
_SOUND_CHANGES = [
    (re.compile(written), said)
    for written, said in (
        (r"^[rn](?=[iy])", ""),  # 리 and 이, 류 and 유
        (r"^r", "n"),
        (r"(?<=[nrmN])h", ""),  # 영희 is said 영이
        (r"kh", "K"),
        (r"ph", "P"),
        (r"nr|rn", "rr"),
        (r"(?<=[mNkp])r", "n"),
        (r"k(?=[nm])", "N"),
        (r"(?<=[^aeiouvx])y(?=e)|(?<=[jC])y", ""),
    )
]
RIEUL, PAST_TENSE = 8, 20  # as `final` numbers them: ㄹ and ㅆ


def sound(word: str) -> str:
    key = unicodedata.normalize("NFD", word.lower()).translate(_LETTERS)
    for written, said in _SOUND_CHANGES:
        key = written.sub(said, key)
    return key


def final(syllable: str) -> int:
    """The number of the syllable's last consonant; 0 if it ends in a vowel, or is not Hangul."""
    return (ord(syllable) - ord("가")) % 28 if "가" <= syllable <= "힣" else 0


def composed(text: str) -> str:
    """Whole syllables, whatever the keyboard sent, and our digits."""
    return re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), unicodedata.normalize("NFKC", text))
