steps:
  - say: ["{hospital} 자동 안내입니다.", "응급 상황이면 {emergency_number}에 전화하세요."]
